#include "support/records.h"

#include <string.h>

void add_record(Buffer *to, char tag, const void *bytes, size_t count) {
    buffer_append(to, &tag, 1);
    buffer_append(to, &(uint64_t){count}, sizeof(uint64_t));
    buffer_append(to, bytes, count);
}

void add_text_record(Buffer *to, char tag, const char *text) { add_record(to, tag, text, strlen(text)); }

void add_text_records(Buffer *to, char tag, StringList texts) {
    EACH(text, texts) add_text_record(to, tag, *text);
}

RecordList read_records(Buffer from) {
    RecordList records = {0};
    uint64_t length;
    for (size_t at = 0; from.count - at > sizeof length; at += length) {
        Record record = {.tag = from.at[at]};
        memcpy(&length, from.at + at + 1, sizeof length);
        at += 1 + sizeof length;
        if (length > from.count - at) break;
        buffer_append(&record.bytes, from.at + at, length);
        PUSH(records, record);
    }
    return records;
}

StringList texts_of(RecordList records, char tag) {
    StringList texts = {0};
    EACH(record, records)
        if (record->tag == tag) PUSH(texts, record->bytes.at);
    return texts;
}

Buffer record_of(RecordList records, char tag) {
    EACH(record, records)
        if (record->tag == tag) return record->bytes;
    return (Buffer){0};
}
