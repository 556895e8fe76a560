/* The forms of `target update` that clang 19 gets wrong. It drops a stride unless a section follows it, scales a lower
 * bound by its stride, takes a row of unknown length for a whole one, and refuses a `declare target` variable that is
 * not exported. So namcc spells such a directive out, in the text that it shows to clang, as updates of contiguous
 * pieces through a pointer. */
#pragma once

#include "support/text.h"

/* The source with those directives replaced, and each line where it was. If it has none, this is the same buffer.
 * `hides_all` says that no variable is exported unless it asks to be. */
Buffer spell_out_updates(Buffer source, bool hides_all);
