// Joins pictures into a GIF or an MP4, with ffmpeg. A Video owns that process until it is closed or
// abandoned. The caller must ignore SIGPIPE, since ffmpeg may end at any time.
#pragma once

#include "frontends/gl/image.h"

#include <stdio.h>
#include <sys/types.h>

typedef struct {
    bool is_gif;       // otherwise it is an MP4, in which an odd side gains a line of pixels
    int width, height; // of every picture
    int milliseconds;  // how long each picture lasts
} VideoFormat;

typedef struct {
    pid_t ffmpeg;
    FILE *pipe; // to its standard input
} Video;

// Starts ffmpeg, which writes the video to the stream's file, and any complaint to standard error.
bool video_open(Video *video, FILE *stream, VideoFormat format, Error *error);

// Returns false if ffmpeg did not take the picture.
bool video_add(Video *video, const Image *image);

// Waits for ffmpeg to finish, and returns whether it wrote the whole video.
bool video_close(Video *video);

// Stops ffmpeg at once. Call this in place of video_close.
void video_abandon(Video *video);
