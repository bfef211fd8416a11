// Sorts and sums a million numbers with Thrust, and compares the results with the host's.
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <vector>

int main() {
  std::vector<unsigned> numbers(1 << 20);
  unsigned state = 1;
  for (auto &number : numbers) number = state = state * 1664525 + 1013904223;
  try {
    thrust::device_vector<unsigned> on_gpu(numbers);
    thrust::sort(on_gpu.begin(), on_gpu.end());
    unsigned sum = thrust::reduce(on_gpu.begin(), on_gpu.end());
    std::vector<unsigned> sorted(numbers.size());
    thrust::copy(on_gpu.begin(), on_gpu.end(), sorted.begin());

    std::sort(numbers.begin(), numbers.end());
    bool is_right = sorted == numbers && sum == std::accumulate(numbers.begin(), numbers.end(), 0u);
    puts(is_right ? "right" : "wrong");
  } catch (const std::exception &error) {
    puts(error.what());
  }
}
