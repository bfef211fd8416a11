#include <assert.h>
#include <stdio.h>

__managed__ int failures;

extern "C" __global__ void report(int **slot, int size, float value) {
  assert(size > 0);
  free(*slot);
  *slot = (int *)malloc(size);
  failures = printf("%d %f\n", size, value);
  char *stack = (char *)alloca(size);
  stack[failures] = 1;
  if (stack[size / 2]) __trap();
}
