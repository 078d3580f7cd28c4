// Buffers that reach a kernel inside structs.
typedef struct { int width; float *elements; } Matrix;
struct Bodies { double *x; short *mass; };

__global__ void fill(const Matrix M, Bodies bodies) {
    M.elements[threadIdx.y * M.width + threadIdx.x] = 1;
    if (threadIdx.y == 0)
        bodies.x[threadIdx.x] = bodies.mass[threadIdx.x];
}

int main() {
    Matrix M = {8};
    Bodies bodies;
    cudaMalloc(&M.elements, 4 * 8 * sizeof(float));
    cudaMalloc(&bodies.x, 8 * sizeof(double));
    cudaMalloc(&bodies.mass, 8 * sizeof(short));
    fill<<<1, dim3(8, 4)>>>(M, bodies);
}
