/* Picks the file to load on an NVIDIA GPU, from the numbers that the CUDA driver reports.
 *
 * Usage: pick MAJOR MINOR DRIVER_VERSION FILE...
 */

#include <gpuport.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_FILES = 64 };

int main(int argc, char **argv) {
    if (argc < 5 || argc > 4 + MOST_FILES) {
        fputs("usage: pick MAJOR MINOR DRIVER_VERSION FILE...\n", stderr);
        return 2;
    }
    /* A loader has these from cuDeviceGetAttribute() and cuDriverGetVersion(). */
    int major = atoi(argv[1]);
    int minor = atoi(argv[2]);
    int driver_version = atoi(argv[3]);
    char **paths = argv + 4;
    size_t count = (size_t)argc - 4;

    gpuport_error *error = NULL;
    gpuport_statement *candidates[MOST_FILES];
    for (size_t i = 0; i < count; i++) {
        candidates[i] = gpuport_read_path(paths[i], &error);
    }
    gpuport_environment *gpu = gpuport_environment_from_cuda(major, minor, driver_version, &error);
    ptrdiff_t best = gpuport_pick_best(candidates, count, gpu, &error);

    if (error) {
        fprintf(stderr, "error: %s\n", gpuport_error_message(error));
    }
    if (best >= 0) {
        puts(paths[best]);
    }

    for (size_t i = 0; i < count; i++) {
        gpuport_statement_free(candidates[i]);
    }
    gpuport_environment_free(gpu);
    gpuport_error_free(error);

    return best >= 0 ? 0 : 1;
}
