// The shaders are embedded as text, and compiled when a renderer opens. One text serves desktop
// OpenGL and WebGL alike: only the line that names the version differs, and it is added here.
#include "frontends/gl/gl.h"

#include "base/embedded.h"
#include "base/memory.h"
#include "base/text.h"

#ifdef __EMSCRIPTEN__
#define GLSL_VERSION "#version 300 es\n"
#else
#define GLSL_VERSION "#version 330 core\n"
#endif

static bool reject(const char *shader_name, const Text *log, Error *error) {
    return error_set(error, ERROR_NO_GL, "this OpenGL rejects %s: %s", shader_name, log->s);
}

// Compiles the file shaders/NAME, and attaches it to a program.
static bool add_shader(GLuint program, GLenum kind, const char *name, Error *error) {
    const char *sources[] = {
        GLSL_VERSION,
        embedded_find("shaders/common.glsl")->bytes,
        embedded_find(text_format("shaders/%s", name).s)->bytes,
    };
    GLuint shader = glCreateShader(kind);
    glShaderSource(shader, COUNT_OF(sources), sources, NULL);
    glCompileShader(shader);

    GLint is_compiled;
    Text log = {0};
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    glGetShaderInfoLog(shader, sizeof log.s, NULL, log.s);

    glAttachShader(program, shader);
    glDeleteShader(shader); // it lives on for as long as the program does
    if (!is_compiled)
        return reject(name, &log, error);
    return true;
}

// Links a program's shaders. `name` is what an error calls it.
static bool link_program(GLuint program, const char *name, Error *error) {
    GLint is_linked;
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    if (is_linked)
        return true;

    Text log = {0};
    glGetProgramInfoLog(program, sizeof log.s, NULL, log.s);
    return reject(name, &log, error);
}

// Links shaders/quad.vert with the fragment shader of this name. Returns 0 on failure.
GLuint gl_make_program(const char *fragment_shader, Error *error) {
    GLuint program = glCreateProgram();
    if (add_shader(program, GL_VERTEX_SHADER, "quad.vert", error) &&
        add_shader(program, GL_FRAGMENT_SHADER, fragment_shader, error) &&
        link_program(program, fragment_shader, error))
        return program;

    glDeleteProgram(program);
    return 0;
}

GLuint gl_make_texture(void) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return texture;
}
