// Compiles stb_image, which is only a header.
#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_NO_THREAD_LOCALS
#ifndef __clang_analyzer__ // The library is not ours to analyse.
#include <stb_image.h>
#endif
