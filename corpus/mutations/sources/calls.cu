#include "portable.h"

struct Point {
  float x, y;
  short tag;
};

__device__ __noinline__ Point moved(Point point, double step, char tag) {
  return {point.x + (float)step, point.y, (short)(point.tag + tag)};
}

__device__ __noinline__ void clear(int *word) { *word = 0; }

__device__ __noinline__ int depth(int n) { return n < 2 ? n : depth(n - 1) + depth(n - 2); }

KERNEL calls(Point *points, Point first, int *count) {
  points[0] = moved(first, points[1].x, *count);
  clear(count + depth(*count));
}
