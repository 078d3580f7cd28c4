// Raw pixels go down a pipe to ffmpeg as each picture is drawn, so no video is ever whole in
// memory. ffmpeg's standard output is the file, already open. So it never sees a name that the user
// chose, which it might take for an option or a URL.
#include "frontends/export/video.h"

#include "base/process.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Both filters begin by turning the picture over, since an Image has its bottom row first. A GIF
// gets a palette for each picture, so that ffmpeg need not hold them all to choose one. An MP4 gets
// the even sides, the pixel format and the frame rate that players expect.
#define GIF_FILTER                                                                                 \
    "vflip,split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=none"
#define MP4_FILTER "vflip,pad=ceil(iw/2)*2:ceil(ih/2)*2,format=yuv420p,fps=25"

enum { READ_END, WRITE_END }; // of a pipe

// Starts ffmpeg between two file descriptors. Returns its process, or 0 if it cannot be started.
static pid_t start_ffmpeg(VideoFormat format, int input, int output, Error *error) {
    Text size = text_format("%dx%d", format.width, format.height);
    Text rate = text_format("1000/%d", format.milliseconds);
    Words words = {0};
    WORDS_ADD(&words, "ffmpeg", "-loglevel", "error", "-xerror", "-y");
    WORDS_ADD(&words, "-f", "rawvideo", "-pixel_format", "rgb24", "-video_size", size.s);
    WORDS_ADD(&words, "-framerate", rate.s, "-i", "pipe:0");
    if (format.is_gif)
        WORDS_ADD(&words, "-vf", GIF_FILTER, "-f", "gif", "/dev/stdout");
    else
        WORDS_ADD(&words, "-vf", MP4_FILTER, "-f", "mp4", "/dev/stdout");

    ProcessPlan plan = {.words = &words, .input_pipe = input, .output = output};
    pid_t ffmpeg = process_start(&plan);
    if (!ffmpeg)
        error_set(error, ERROR_UNSUPPORTED,
                  "GIF and MP4 need ffmpeg, which could not be started (%s): install it, or "
                  "write numbered PNGs with -o frame-%%03d.png",
                  strerror(errno));
    free(words.items);
    return ffmpeg;
}

bool video_open(Video *video, FILE *stream, VideoFormat format, Error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(error, ERROR_WRITE, "cannot make a pipe to ffmpeg: %s", strerror(errno));

    video->ffmpeg = start_ffmpeg(format, ends[READ_END], fileno(stream), error);
    close(ends[READ_END]);
    if (!video->ffmpeg) {
        close(ends[WRITE_END]);
        return false;
    }

    video->pipe = fdopen(ends[WRITE_END], "wb");
    return true;
}

bool video_add(Video *video, const Image *image) {
    size_t row_bytes = IMAGE_PIXEL_BYTES * (size_t)image->width;
    size_t rows = (size_t)image->height;
    return fwrite(image->rgb, row_bytes, rows, video->pipe) == rows;
}

// Waits for ffmpeg to finish, and returns whether it wrote the whole video.
bool video_close(Video *video) {
    bool is_all_sent = fclose(video->pipe) == 0; // the end of its input tells ffmpeg to finish

    int status = 0;
    while (!process_has_ended(video->ffmpeg, &status)) {
        // Each call sleeps for a moment.
    }
    return is_all_sent && status == 0;
}

void video_abandon(Video *video) {
    const bool has_own_group = false;
    process_kill(video->ffmpeg, has_own_group);
    fclose(video->pipe);
}
