// Each way to address and filter a texture, inside it and beyond its edges.
#include <stdio.h>

enum { COUNT = 12 };

__global__ void fetch(cudaTextureObject_t texture, float scale, float *out) {
    out[threadIdx.x] = tex2D<float>(texture, scale * (0.6875f * threadIdx.x - 2), scale * (0.375f * threadIdx.x - 1));
}

template <class T> void show(T (&texels)[2][4], cudaTextureReadMode mode) {
    cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaMallocArray(&resource.res.array.array, &format, 4, 2);
    cudaMemcpy2DToArray(resource.res.array.array, 0, 0, texels, sizeof *texels, sizeof *texels, 2, cudaMemcpyHostToDevice);
    float host[COUNT], *out;
    cudaMalloc(&out, sizeof host);
    for (int kind = 0; kind < 16; kind++) {
        cudaTextureDesc how = {};
        how.addressMode[0] = how.addressMode[1] = (cudaTextureAddressMode)(kind % 4);
        how.filterMode = (cudaTextureFilterMode)(kind / 4 % 2);
        how.normalizedCoords = kind / 8;
        how.readMode = mode;
        cudaTextureObject_t texture;
        cudaCreateTextureObject(&texture, &resource, &how, NULL);
        fetch<<<1, COUNT>>>(texture, how.normalizedCoords ? 0.25f : 1, out);
        cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
        printf("edge %d, filter %d, normalized %d:", kind % 4, kind / 4 % 2, kind / 8);
        for (float value : host)
            printf(" %.2f", value);
        printf("\n");
    }
}

int main() {
    float reals[2][4] = {{1, 2, 4, 8}, {16, 32, 64, 128}};
    unsigned char bytes[2][4] = {{0, 51, 102, 255}, {204, 153, 10, 20}};
    show(reals, cudaReadModeElementType);
    show(bytes, cudaReadModeNormalizedFloat);
}
