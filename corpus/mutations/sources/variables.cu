#include "portable.h"

struct __attribute__((packed)) Link {
  char tag;
  int *next;
};

__device__ int counter = 7;
__device__ double weights[2] = {0.5, -1};
__device__ int *cursor = &counter;
__device__ Link chain = {1, &counter};
__device__ u16 blank[40];
__constant__ float gain = 1.5f;
__constant__ short offsets[3] = {1, -2, 3};
extern __shared__ float spare[];

KERNEL variables(float *out, int at) {
  __shared__ float tile[64];
  __shared__ volatile int turn;
  int scratch[4] = {at, 2, counter, *chain.next};
  tile[at] = gain * offsets[at] + weights[1] + blank[at];
  turn = *cursor;
  __syncthreads();
  spare[at] = tile[turn];
  *out = spare[3] + scratch[at & 3];
}
