// Pictures to a GIF or an MP4, through ffmpeg.
#pragma once

#include "frontends/gl/image.h"

#include <stdio.h>
#include <sys/types.h>

typedef struct {
    pid_t ffmpeg;
    FILE *pipe;
} Video;

// ffmpeg writes to the stream's file, and to standard error if it fails. Each picture lasts so many
// milliseconds. An MP4 with an odd side gains a line of pixels. SIGPIPE must be ignored.
bool video_open(Video *video, FILE *stream, bool is_gif, int width, int height, int milliseconds,
                Error *error);
bool video_add(Video *video, const Image *image);

// Waits for ffmpeg, or first stops it. False if it did not end well.
bool video_close(Video *video, bool gives_up);
