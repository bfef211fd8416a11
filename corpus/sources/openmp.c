#pragma omp declare target
int on_device = 1;
#pragma omp end declare target
