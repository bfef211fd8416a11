// Small stand-ins for programs that use the driver and GPU libraries, and for those libraries.
#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT
#endif

#ifdef CALLS
#ifdef WEAK
__attribute__((weak))
#endif
int CALLS(void);
EXPORT int run(void) { return CALLS(); }
EXPORT const unsigned char kernels[] = {
#embed "../field/lz4.fatbin"
};
#endif

#ifdef DEFINES
EXPORT int DEFINES(void) { return 0; }
#endif

#ifdef RELEASE
EXPORT const char banner[] = "\0Cuda compilation tools, release " RELEASE ", V" RELEASE ".0";
#endif
