#include "frontends/gl/gl.h"

#include "base/embedded.h"

#ifdef __EMSCRIPTEN__
#define GLSL_VERSION "#version 300 es\n"
#else
#define GLSL_VERSION "#version 330 core\n"
#endif

Text gl_renderer_name(void) {
    return text_format("%s", (const char *)glGetString(GL_RENDERER));
}

static bool attach(GLuint program, GLenum kind, const char *name, Error *error) {
    const char *sources[] = {GLSL_VERSION, embedded_find("shaders/common.glsl")->bytes,
                             embedded_find(text_format("shaders/%s", name).s)->bytes};
    GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 3, sources, NULL);
    glCompileShader(shader);
    GLint compiled;
    Text log = {0};
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, sizeof log.s, NULL, log.s);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    return compiled || error_set(error, ERROR_NO_GL, "this OpenGL rejects %s: %s", name, log.s);
}

GLuint gl_program(const char *fragment_shader, Error *error) {
    GLuint program = glCreateProgram();
    if (attach(program, GL_VERTEX_SHADER, "quad.vert", error) &&
        attach(program, GL_FRAGMENT_SHADER, fragment_shader, error)) {
        GLint linked;
        Text log = {0};
        glLinkProgram(program);
        glGetProgramiv(program, GL_LINK_STATUS, &linked);
        if (linked)
            return program;
        glGetProgramInfoLog(program, sizeof log.s, NULL, log.s);
        error_set(error, ERROR_NO_GL, "this OpenGL rejects %s: %s", fragment_shader, log.s);
    }
    glDeleteProgram(program);
    return 0;
}

GLuint gl_texture(void) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return texture;
}
