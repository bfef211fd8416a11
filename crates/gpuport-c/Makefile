# Builds and installs the C library on Linux:
#
#     make
#     make install PREFIX=/usr/local
#
# Only the first step runs cargo, so the second may run as another user.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
PROFILE ?= release
CARGO ?= cargo
OBJCOPY ?= objcopy
CARGO_TARGET_DIR ?= ../../target

# The interface only grows, so this never changes.
SONAME = libgpuport.so.1

BUILT = $(CARGO_TARGET_DIR)/$(if $(filter dev,$(PROFILE)),debug,$(PROFILE))
STAGE = $(BUILT)/c

.PHONY: all install

# In the static library only gpuport_* stays global. It holds Rust's runtime and zstd, whose names
# would clash with those of another copy in the same program.
all:
	$(CARGO) rustc --locked --lib --profile $(PROFILE) --target-dir "$(CARGO_TARGET_DIR)" \
	    -- -C link-arg=-Wl,-soname,$(SONAME)
	mkdir -p "$(STAGE)"
	cp "$(BUILT)/libgpuport_c.so" "$(STAGE)/$(SONAME)"
	$(LD) -r --force-group-allocation -o "$(STAGE)/gpuport.o" \
	    $$(sed -n 's/^[a-z].*\(gpuport_[a-z_]*\)(.*/-u \1/p' include/gpuport.h) \
	    "$(BUILT)/libgpuport_c.a"
	$(OBJCOPY) --wildcard --keep-global-symbol='gpuport_*' \
	    --remove-section=.llvmbc --remove-section=.llvmcmd "$(STAGE)/gpuport.o"
	$(AR) rcs "$(STAGE)/libgpuport.a" "$(STAGE)/gpuport.o"
	$(CARGO) pkgid | sed 's/.*[#@]//' > "$(STAGE)/version"

install:
	@test -f "$(STAGE)/version" || { echo 'Run make first.' >&2; exit 1; }
	install -d "$(DESTDIR)$(PREFIX)/include" "$(DESTDIR)$(LIBDIR)/pkgconfig"
	install -m 644 include/gpuport.h "$(DESTDIR)$(PREFIX)/include"
	install -m 644 "$(STAGE)/libgpuport.a" "$(DESTDIR)$(LIBDIR)"
	install -m 755 "$(STAGE)/$(SONAME)" "$(DESTDIR)$(LIBDIR)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libgpuport.so"
	sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$(LIBDIR)|' \
	    -e "s|@VERSION@|$$(cat "$(STAGE)/version")|" \
	    gpuport.pc.in > "$(DESTDIR)$(LIBDIR)/pkgconfig/gpuport.pc"
