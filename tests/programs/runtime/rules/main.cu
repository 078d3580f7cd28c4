// Tries the rules of the runtime's calls, on the topic that the argument names. TOPIC.out is what a
// GPU printed, where this needs -arch=sm_90 -lcublas -lcurand. No call here harms a GPU.
#include "rules.h"

#include "copies.h"
#include "device.h"
#include "launches.h"
#include "libraries.h"
#include "memory.h"
#include "names.h"
#include "printing.h"
#include "textures.h"
#include "tuning.h"

int main(int, char **words) {
    const struct {
        const char *name;
        void (*run)();
    } topics[] = {{"copies", copies}, {"device", device}, {"launches", launches}, {"libraries", libraries}, {"memory", memory}, {"names", names}, {"printing", printing}, {"textures", textures}, {"tuning", tuning}};
    for (auto topic : topics)
        if (strcmp(words[1], topic.name) == 0)
            topic.run();
    return cudaDeviceSynchronize();
}
