#include "frontends/gl/offscreen.h"

#include "base/memory.h"
#include "frontends/gl/gl.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 16 };

struct Offscreen {
    EGLDisplay display;
    EGLContext context;
};

static bool try_display(Offscreen *offscreen, EGLenum platform, void *device) {
    static const EGLint core[] = {EGL_CONTEXT_MAJOR_VERSION,
                                  3,
                                  EGL_CONTEXT_MINOR_VERSION,
                                  3,
                                  EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                  EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                  EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(platform, device, NULL);
    if (!display || !eglInitialize(display, NULL, NULL))
        return false;
    eglBindAPI(EGL_OPENGL_API);
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, core);
    if (context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) {
        *offscreen = (Offscreen){.display = display, .context = context};
        return true;
    }
    eglTerminate(display);
    return false;
}

// The default display needs X. A CUDA device comes first, since it can share a pixel buffer.
static bool find_display(Offscreen *offscreen) {
    PFNEGLQUERYDEVICESEXTPROC query_devices =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    PFNEGLQUERYDEVICESTRINGEXTPROC query_string =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    EGLDeviceEXT devices[MOST_DEVICES];
    EGLint count = 0;
    if (query_devices && query_string)
        query_devices(MOST_DEVICES, devices, &count);
    for (int i = 0; i < count; i++) {
        const char *extensions = query_string(devices[i], EGL_EXTENSIONS);
        if (extensions && strstr(extensions, "EGL_NV_device_cuda") &&
            try_display(offscreen, EGL_PLATFORM_DEVICE_EXT, devices[i]))
            return true;
    }
    return try_display(offscreen, EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY);
}

static bool bind_framebuffer(int width, int height, Error *error) {
    GLuint framebuffer;
    GLuint color;
    glGenFramebuffers(1, &framebuffer);
    glGenRenderbuffers(1, &color);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, color);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, width, height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, color);
    return glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE ||
           error_set(error, ERROR_NO_GL, "%s can't draw a picture of %dx%d: lower --resolution",
                     gl_renderer_name().s, width, height);
}

Offscreen *offscreen_open(int width, int height, Error *error) {
    Offscreen *offscreen = memory_alloc(1, sizeof *offscreen);
    if (!find_display(offscreen))
        error_set(error, ERROR_NO_GL,
                  "EGL offers no OpenGL 3.3: install libegl-mesa0 and libgl1-mesa-dri");
    else if (gl_start(error) && bind_framebuffer(width, height, error))
        return offscreen;
    offscreen_close(offscreen);
    return NULL;
}

void offscreen_close(Offscreen *offscreen) {
    if (offscreen && offscreen->context) {
        eglMakeCurrent(offscreen->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglDestroyContext(offscreen->display, offscreen->context);
        eglTerminate(offscreen->display);
    }
    free(offscreen);
}
