// An Offscreen is an OpenGL context and a framebuffer that need no window. The context comes from
// EGL, where a *display* is a connection to a driver. EGL's default display needs an X server, so
// this file tries two others. A CUDA GPU's comes first, since kernels can then paint straight into
// OpenGL's buffers. Mesa's surfaceless one works anywhere, even on a CPU.
#include "frontends/gl/offscreen.h"

#include "base/memory.h"
#include "frontends/gl/context.h"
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

// These pairs of a name and a value ask for OpenGL 3.3, with the core profile.
// clang-format off
static const EGLint context_attributes[] = {
    EGL_CONTEXT_MAJOR_VERSION, 3,
    EGL_CONTEXT_MINOR_VERSION, 3,
    EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
    EGL_NONE,
};
// clang-format on

// Tries to make a current context on one display, and fills in `offscreen` if it can.
static bool try_display(Offscreen *offscreen, EGLenum platform, void *device) {
    EGLDisplay display = eglGetPlatformDisplay(platform, device, NULL);
    if (!display || !eglInitialize(display, NULL, NULL))
        return false;

    eglBindAPI(EGL_OPENGL_API);
    EGLContext context =
        eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, context_attributes);
    if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) {
        eglTerminate(display);
        return false;
    }

    *offscreen = (Offscreen){.display = display, .context = context};
    return true;
}

// Tries the display of each device that also runs CUDA, until one works.
static bool try_cuda_displays(Offscreen *offscreen) {
    PFNEGLQUERYDEVICESEXTPROC query_devices =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    PFNEGLQUERYDEVICESTRINGEXTPROC query_string =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    if (!query_devices || !query_string)
        return false;

    EGLDeviceEXT devices[MOST_DEVICES];
    EGLint count = 0;
    query_devices(MOST_DEVICES, devices, &count);
    for (int i = 0; i < count; i++) {
        const char *extensions = query_string(devices[i], EGL_EXTENSIONS);
        bool runs_cuda = extensions && strstr(extensions, "EGL_NV_device_cuda");
        if (runs_cuda && try_display(offscreen, EGL_PLATFORM_DEVICE_EXT, devices[i]))
            return true;
    }
    return false;
}

static bool open_context(Offscreen *offscreen, Error *error) {
    if (try_cuda_displays(offscreen) ||
        try_display(offscreen, EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY))
        return gl_load_functions(error);
    return error_set(error, ERROR_NO_GL,
                     "EGL offers no OpenGL 3.3: install libegl-mesa0 and libgl1-mesa-dri");
}

// Makes a framebuffer and binds it. It lasts for as long as the context does.
static bool open_framebuffer(int width, int height, Error *error) {
    GLuint pixels;
    glGenRenderbuffers(1, &pixels);
    glBindRenderbuffer(GL_RENDERBUFFER, pixels);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, width, height);

    GLuint framebuffer;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, pixels);

    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        return error_set(error, ERROR_NO_GL, "%s can't draw a picture of %dx%d: lower --resolution",
                         gl_renderer_name().s, width, height);
    return true;
}

Offscreen *offscreen_open(int width, int height, Error *error) {
    Offscreen *offscreen = memory_alloc(1, sizeof *offscreen);
    if (open_context(offscreen, error) && open_framebuffer(width, height, error))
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
