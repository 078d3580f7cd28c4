// A GLUT program whose kernel draws into a pixel buffer. It prints one pixel of its third frame.
#define GL_GLEXT_PROTOTYPES
#include <GL/glut.h>
#include <cstdio>
#include <cuda_gl_interop.h>

enum { SIDE = 64 };
static cudaGraphicsResource *resource;

__global__ void brighten(uchar4 *pixels) {
    uchar4 &own = pixels[blockIdx.x * SIDE + threadIdx.x];
    own = make_uchar4(threadIdx.x, blockIdx.x, own.z + 10, 255);
}

static void draw() {
    static int frames;
    uchar4 *pixels, seen;
    cudaGraphicsMapResources(1, &resource);
    cudaGraphicsResourceGetMappedPointer((void **)&pixels, nullptr, resource);
    brighten<<<SIDE, SIDE>>>(pixels);
    cudaGraphicsUnmapResources(1, &resource);
    glDrawPixels(SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    glReadPixels(5, 9, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &seen);
    glutSwapBuffers();
    glutPostRedisplay();
    if (++frames < 3)
        return;
    printf("%d %d %d\n", seen.x, seen.y, seen.z);
    exit(cudaGraphicsUnregisterResource(resource));
}

int main(int count, char **arguments) {
    static uchar4 black[SIDE * SIDE];
    GLuint buffer;
    cudaGLSetGLDevice(0);
    glutInit(&count, arguments);
    glutInitDisplayMode(GLUT_DOUBLE | GLUT_RGBA);
    glutInitWindowSize(SIDE, SIDE);
    glutCreateWindow("ripple");
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
    glBufferData(GL_PIXEL_UNPACK_BUFFER, sizeof black, black, GL_DYNAMIC_DRAW);
    cudaGraphicsGLRegisterBuffer(&resource, buffer, cudaGraphicsMapFlagsNone);
    glutDisplayFunc(draw);
    glutMainLoop();
}
