// Each function wraps a call or two that desktop OpenGL and WebGL 2 both have.
#include "frontends/gl/context.h"

#include "frontends/gl/gl.h"

Text gl_renderer_name(void) {
    return text_format("%s", (const char *)glGetString(GL_RENDERER));
}

void gl_start_drawing(void) {
    // Chromium puts off a flush that has no fence before it.
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFlush();
    glDeleteSync(fence);
}

void gl_finish_drawing(void) {
    glFinish();
}
