/* A plain form for what namcc writes for its own later runs: a row of records, each a letter, a length and bytes. */
#pragma once

#include "support/text.h"

typedef struct {
    char tag;
    Buffer bytes; /* with a NUL after them */
} Record;

typedef LIST(Record) RecordList;

void add_record(Buffer *to, char tag, const void *bytes, size_t count);
void add_text_record(Buffer *to, char tag, const char *text);
void add_text_records(Buffer *to, char tag, StringList texts);

/* Stops at one that is cut short. */
RecordList read_records(Buffer from);

/* The texts of all records with a tag, and the bytes of the first, which are empty if there is none. */
StringList texts_of(RecordList records, char tag);
Buffer record_of(RecordList records, char tag);
