// Each record starts with its kind and its size, and one of size 0 ends the list. After a fault,
// one record holds the Exception Syndrome Register (ESR), in which the CPU describes the access.
#include "runtime/native/arm_frame.h"

#include <string.h>

enum { SYNDROME_RECORD = 0x45535201 };

// The register's fields. A cache instruction sets the bit for a write too, though it stores
// nothing.
enum { CLASS_SHIFT = 26, CLASS_MASK = 0x3f, CLASS_DATA_ABORT = 0x24 };
enum { WAS_WRITE = 1 << 6, WAS_CACHE_MAINTENANCE = 1 << 8 };

typedef struct {
    uint32_t kind;
    uint32_t size;
    uint64_t syndrome; // only in a SYNDROME_RECORD
} RecordStart;

static bool describes_write(uint64_t syndrome) {
    bool is_data_abort = (syndrome >> CLASS_SHIFT & CLASS_MASK) == CLASS_DATA_ABORT;
    return is_data_abort && syndrome & WAS_WRITE && !(syndrome & WAS_CACHE_MAINTENANCE);
}

bool arm_frame_is_write(const uint8_t *records, size_t size) {
    RecordStart record;
    for (size_t at = 0; at + sizeof record <= size; at += record.size) {
        memcpy(&record, records + at, sizeof record);
        if (record.kind == SYNDROME_RECORD)
            return describes_write(record.syndrome);
        if (record.size == 0)
            break;
    }
    return false;
}
