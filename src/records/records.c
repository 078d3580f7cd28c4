#include "records/records.h"

enum { MOST_ITEMS = 1 << 20 };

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

LaunchRecord records_unpack_launch(Packet *packet, Arena *arena) {
    LaunchRecord launch;
    PACKET_TAKE(packet, launch);
    launch.kernel = packet_take_string(packet, arena);
    Inspection *inspection = &launch.inspection;
    int lines = inspection->counts.lines.count, findings = inspection->findings.count;
    memset(&inspection->counts.lines, 0, sizeof inspection->counts.lines);
    inspection->findings = (Findings){0};
    inspection->fault = (SimFault){inspection->fault.kind};
    for (int i = 0; i < MIN(lines, MOST_ITEMS); i++) {
        LineWork *line = ARRAY_PUSH(&inspection->counts.lines);
        PACKET_TAKE(packet, *line);
        line->path = packet_take_string(packet, arena);
    }
    for (int i = 0; i < MIN(findings, MOST_ITEMS); i++) {
        Finding *finding = ARRAY_PUSH(&inspection->findings);
        PACKET_TAKE(packet, *finding);
        finding->party.path = packet_take_string(packet, arena);
        finding->other.path = packet_take_string(packet, arena);
        finding->element.array = packet_take_string(packet, arena);
        finding->words = packet_take_string(packet, arena);
    }
    return launch;
}
