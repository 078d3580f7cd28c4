// Desktop OpenGL's functions belong to the driver, so they are looked up once a context is current.
// GLEW does that. A browser links them directly, and is built without this file.
#include "frontends/gl/gl.h"

bool gl_load_functions(Error *error) {
    glewExperimental = GL_TRUE; // without this, GLEW misses some functions of a core context
    GLenum result = glewInit();

    // Under EGL, GLEW loads all of OpenGL and then complains that there is no GLX. That is
    // harmless.
    if (result != GLEW_OK && result != GLEW_ERROR_NO_GLX_DISPLAY)
        return error_set(error, ERROR_NO_GL, "OpenGL did not start: %s",
                         (const char *)glewGetErrorString(result));

    // GLEW may have asked something that a core context can't answer. This clears that error.
    glGetError();

    if (!GLEW_VERSION_3_3)
        return error_set(error, ERROR_NO_GL,
                         "OpenGL 3.3 is needed, and this is %s; try LIBGL_ALWAYS_SOFTWARE=1",
                         (const char *)glGetString(GL_VERSION));
    return true;
}
