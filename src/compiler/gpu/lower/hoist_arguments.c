/* Hoists loads of the first arguments to the top of the entry. There they merge into wide loads, and their latency
 * overlaps with finding the cell's position:   if (inside) use(load(argument));   =>   a = load(argument); if ... */
#include "analysis/address.h"
#include "ir/build.h"

void hoist_arguments(Kernel *nam) {
    enum { HOISTED_BYTES = 96 };
    Value entry = entry_of(nam);
    EACH_IN_FUNCTION(load, entry) {
        if (!LLVMIsALoadInst(load) || !LLVMIsAConstant(address_of(load))) continue;
        AddressSum from = sum_of_address(address_of(load));
        uint64_t end = (uint64_t)from.offset + size_of(type_of(load));
        if (!is_argument_buffer(from.base) || from.offset < 0 ||
            end > MIN(HOISTED_BYTES, nam->signature->argument_bytes))
            continue;
        insert_at_start(entry);
        replace(load, ir_clone(load));
    }
}
