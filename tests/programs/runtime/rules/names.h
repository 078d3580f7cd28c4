// The name and the description of every error.

static void names() {
    const char *unknown = cudaGetErrorName((cudaError_t)-1);
    printf("%s, %s\n", unknown, cudaGetErrorString((cudaError_t)-1));
    for (int code = 0; code <= cudaErrorApiFailureBase + 1; code++)
        if (strcmp(cudaGetErrorName((cudaError_t)code), unknown) != 0)
            printf("%d %s: %s\n", code, cudaGetErrorName((cudaError_t)code), cudaGetErrorString((cudaError_t)code));
    for (int code = -1; code <= CUBLAS_STATUS_LICENSE_ERROR + 1; code++)
        printf("%d %s: %s\n", code, cublasGetStatusName((cublasStatus_t)code), cublasGetStatusString((cublasStatus_t)code));
}
