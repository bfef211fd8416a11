// Builds one SPIR-V module on the first OpenCL device, for `opencl-check`.
// Prints nothing if that works, and otherwise the step that failed and the build log.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_BYTES = 64 << 20, PATIENCE_SECONDS = 60 };

int main(int argc, char **argv) {
  alarm(PATIENCE_SECONDS);
  static char module[MAX_BYTES], log[1 << 20];
  FILE *file = fopen(argv[1], "rb");
  cl_platform_id platform;
  cl_device_id device;
  if (!file || clGetPlatformIDs(1, &platform, NULL) ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) {
    return 2;
  }
  size_t size = fread(module, 1, sizeof module, file);

  cl_int error;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
  cl_program program = clCreateProgramWithIL(context, module, size, &error);
  if (error) {
    printf("clCreateProgramWithIL: %d\n", error);
  } else if ((error = clBuildProgram(program, 1, &device, "", NULL, NULL))) {
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    printf("clBuildProgram: %d: %s\n", error, log);
  }
}
