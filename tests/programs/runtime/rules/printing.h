// The formats that a kernel's printf knows. Those that it prints as garbage are in findings/calls.cu.

#pragma nv_diag_suppress 226 // one format is odd on purpose

// The two numbers at the end show whether the conversion took the right bytes.
#define PRINT(format, ...) printf("  %d arguments\n", printf("%s: <" format "> %d %d", format, __VA_ARGS__, 101, 102))
#define EIGHT "%d %d %d %d %d %d %d %d "
#define FROM(n) n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7

__global__ void print_formats() {
    PRINT("%*.2f", 9, 3.14159);
    PRINT("%-*d", 5, 1);
    PRINT("%0*d", 5, 1);
    PRINT("%*c", 5, 65);
    PRINT("%*ld", 5, 7L);
    PRINT("%hd", 70000);
    PRINT("%hu", -1);
    PRINT("%ld", 5000000000L);
    PRINT("%llu", 5000000000L);
    PRINT("%lx", -1L);
    PRINT("%lo", 9L);
    PRINT("%lf", 2.5);
    PRINT("%le", 2.5);
    PRINT("%F", 2.5);
    PRINT("%a", 2.5);
    PRINT("%G", 2.5e-9);
    PRINT("%.f", 2.5);
    PRINT("%-+08.3f", 2.5);
    PRINT("%#x", 255);
    PRINT("% d", 1);
    PRINT("%d%%", 5);
    PRINT("%d%)", 5);
    PRINT("%20p", (void *)0x1234);
    PRINT("%p", (void *)0);
    PRINT("%10s|%.2s", "abc", "abc");
    printf("  %d arguments\n", printf(EIGHT EIGHT EIGHT EIGHT, FROM(1), FROM(9), FROM(17), FROM(25)));
}

static void printing() {
    print_formats<<<1, 1>>>();
}
