#include "kernel/kernel.h"

/* A list with no room to spare moves when it grows, and leaves the original's items alone. */
Kernel clone_kernel(const Kernel *nam, const Target *target) {
    Kernel copy = *nam;
    copy.module = LLVMCloneModule(nam->module);
    copy.globals.room = copy.errors.room = copy.sites.room = copy.objects.room = 0;
    copy.properties &= ~(PROPERTY_BIT(VARIANT) | PROPERTY_BIT(EXECUTOR));
    if (target) copy.target = target, copy.properties |= PROPERTY_BIT(TARGET);
    return copy;
}

GlobalVariable *variable_of(const Kernel *nam, Value global) {
    EACH(variable, nam->globals)
        if (variable->is_constant == LLVMIsGlobalConstant(global) && equal(variable->symbol, name_of(global)))
            return variable;
    return NULL;
}
