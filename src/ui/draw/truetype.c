// Compiles stb_truetype, which is only a header. It is given nothing but the embedded fonts.
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb_truetype.h>
