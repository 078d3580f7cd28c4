// Loads the functions of desktop OpenGL.
#include "frontends/gl/gl.h"

bool gl_start(Error *error) {
    glewExperimental = GL_TRUE;
    GLenum result = glewInit();
    // Under EGL, GLEW loads all of GL and then misses GLX.
    if (result != GLEW_OK && result != GLEW_ERROR_NO_GLX_DISPLAY)
        return error_set(error, ERROR_NO_GL, "OpenGL did not start: %s",
                         (const char *)glewGetErrorString(result));
    glGetError(); // GLEW may ask a core context what it can't answer
    return GLEW_VERSION_3_3 ||
           error_set(error, ERROR_NO_GL,
                     "OpenGL 3.3 is needed, and this is %s; try LIBGL_ALWAYS_SOFTWARE=1",
                     (const char *)glGetString(GL_VERSION));
}
