#include "frontends/export/video.h"

#include "base/process.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool video_open(Video *video, FILE *stream, bool is_gif, int width, int height, int milliseconds,
                Error *error) {
    Text size = text_format("%dx%d", width, height);
    Text rate = text_format("1000/%d", milliseconds);
    // A palette for each picture, so that ffmpeg need not hold them all. Players want an MP4 at a
    // usual rate. No name of the user's is among the arguments.
    const char *filter =
        is_gif ? "vflip,split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse="
                 "new=1:dither=none"
               : "vflip,pad=ceil(iw/2)*2:ceil(ih/2)*2,format=yuv420p,fps=25";
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(error, ERROR_WRITE, "cannot make a pipe to ffmpeg: %s", strerror(errno));
    Words words = {0};
    WORDS_ADD(&words, "ffmpeg", "-loglevel", "error", "-xerror", "-y");
    WORDS_ADD(&words, "-f", "rawvideo", "-pixel_format", "rgb24", "-video_size", size.s);
    WORDS_ADD(&words, "-framerate", rate.s, "-i", "pipe:0");
    WORDS_ADD(&words, "-vf", filter, "-f", is_gif ? "gif" : "mp4", "/dev/stdout");
    video->ffmpeg = process_start(
        &(ProcessPlan){.words = &words, .input_pipe = ends[0], .output = fileno(stream)});
    int cause = errno;
    free(words.items);
    close(ends[0]);
    video->pipe = fdopen(ends[1], "wb");
    if (video->ffmpeg)
        return true;
    fclose(video->pipe);
    return error_set(error, ERROR_UNSUPPORTED,
                     "GIF and MP4 need ffmpeg, which could not be started (%s): install it, or "
                     "write numbered PNGs with -o frame-%%03d.png",
                     strerror(cause));
}

bool video_add(Video *video, const Image *image) {
    return fwrite(image->rgb, 3 * (size_t)image->width, (size_t)image->height, video->pipe) ==
           (size_t)image->height;
}

bool video_close(Video *video, bool gives_up) {
    if (gives_up)
        process_kill(video->ffmpeg, false);
    bool is_sent = fclose(video->pipe) == 0;
    int status = 0;
    while (!gives_up && !process_has_ended(video->ffmpeg, &status)) {
    }
    return !gives_up && status == 0 && is_sent;
}
