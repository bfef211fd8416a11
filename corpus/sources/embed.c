// GPU code that no section points to.
const unsigned char half_shader[] = {
#embed "../field/half.spv"
};
const unsigned char loose_cubin[] = {
#embed "../driver/files/cubin-sm_90a-cuda13.5.cubin"
};
const char loose_ptx[] = {
#embed "../driver/files/redux-under-80.ptx" suffix(, 0)
};
const unsigned char packed_cubin[] = {
#embed "cubin.zst"
};
const unsigned char fat_binary[] = {
#embed "../field/lz4.fatbin"
};
const char not_ptx[] = ".version 8.0\n.target sm_80\n.entry %s(%s) { %s }";
