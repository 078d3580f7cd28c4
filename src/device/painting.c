// The kernels that paint are plain CUDA, and know nothing of the simulator's description of a type.
// They are given a constant of kernels/paint.h in its place.
#include "device/painting.h"

#include "kernels/paint.h"

// Booleans and pointers are painted as unsigned integers. Each table is indexed by a size in bytes.
int painting_number_type(PtxShape element) {
    static const int reals[] = {[2] = NUMBER_F16, [4] = NUMBER_F32, [8] = NUMBER_F64};
    static const int signeds[] = {
        [1] = NUMBER_S8, [2] = NUMBER_S16, [4] = NUMBER_S32, [8] = NUMBER_S64};
    static const int unsigneds[] = {
        [1] = NUMBER_U8, [2] = NUMBER_U16, [4] = NUMBER_U32, [8] = NUMBER_U64};
    switch (element.kind) {
    case PTX_BFLOAT: return NUMBER_BF16;
    case PTX_REAL: return reals[element.bytes];
    case PTX_SIGNED: return signeds[element.bytes];
    default: return unsigneds[element.bytes];
    }
}
