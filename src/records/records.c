#include "records/records.h"

Packet records_pack_launch(const LaunchRecord *launch) {
    Packet packet = {RECORD_LAUNCH};
    const Inspection *inspection = &launch->inspection;
    PACKET_PUT(&packet, *launch);
    packet_put_string(&packet, launch->kernel);
    for (int i = 0; i < inspection->counts.lines.count; i++) {
        PACKET_PUT(&packet, inspection->counts.lines.items[i]);
        packet_put_string(&packet, inspection->counts.lines.items[i].path);
    }
    for (int i = 0; i < inspection->findings.count; i++) {
        const Finding *finding = &inspection->findings.items[i];
        PACKET_PUT(&packet, *finding);
        packet_put_string(&packet, finding->party.path);
        packet_put_string(&packet, finding->other.path);
        packet_put_string(&packet, finding->element.array);
        packet_put_string(&packet, finding->words);
    }
    return packet;
}

// Whether a finding can be described without a division by zero or a bad index.
static bool is_possible(const Finding *finding, const LaunchRecord *launch) {
    if ((unsigned)finding->kind > FINDING_WRONG_RESULT ||
        (unsigned)finding->party.access > SIM_ATOMIC ||
        (unsigned)finding->other.access > SIM_ATOMIC)
        return false;
    if (finding_is_the_hosts(finding))
        return true;
    return sim_check_launch(launch->grid, launch->block, 0, &(Error){0}) && finding->party.path &&
           (!finding->other.line || finding->other.path) &&
           (!finding->element.array || finding->element.shape.bytes > 0);
}

bool records_unpack_launch(Packet *packet, Arena *arena, LaunchRecord *launch) {
    PACKET_TAKE(packet, *launch);
    launch->kernel = packet_take_string(packet, arena);
    Inspection *inspection = &launch->inspection;
    int lines = inspection->counts.lines.count, findings = inspection->findings.count;
    memset(&inspection->counts.lines, 0, sizeof inspection->counts.lines);
    inspection->findings = (Findings){0};
    inspection->fault = (SimFault){inspection->fault.kind};
    for (int i = 0; i < lines && packet->taken < packet->size; i++) {
        LineWork *line = ARRAY_PUSH(&inspection->counts.lines);
        PACKET_TAKE(packet, *line);
        line->path = packet_take_string(packet, arena);
    }
    for (int i = 0; i < findings && packet->taken < packet->size; i++) {
        Finding *finding = ARRAY_PUSH(&inspection->findings);
        PACKET_TAKE(packet, *finding);
        finding->party.path = packet_take_string(packet, arena);
        finding->other.path = packet_take_string(packet, arena);
        finding->element.array = packet_take_string(packet, arena);
        finding->words = packet_take_string(packet, arena);
    }
    bool is_valid = inspection->counts.lines.count == lines &&
                    inspection->findings.count == findings && packet->taken == packet->size;
    for (int i = 0; is_valid && i < findings; i++)
        is_valid = is_possible(&inspection->findings.items[i], launch);
    return is_valid;
}
