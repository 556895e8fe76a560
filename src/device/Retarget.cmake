# cmake -DFILE=module.ll -P Retarget.cmake
# Makes a module target-neutral: libclc's code names NVPTX's address spaces and features, and ours the host's processor.
file(READ ${FILE} text)
string(REGEX REPLACE " addrspace\\([0-9]+\\)" "" text "${text}")
string(REGEX REPLACE " \"(target-cpu|target-features|tune-cpu|frame-pointer)\"=\"[^\"]*\"" "" text "${text}")
string(REGEX REPLACE ", !fpmath ![0-9]+" "" text "${text}")
string(REGEX REPLACE "\n!llvm\\.(ident|module\\.flags) = [^\n]*" "" text "${text}")
string(REPLACE " convergent " " " text "${text}")
# namcc reads llvm.fmuladd as llvm.fma. Saying so here keeps LLVM's constant folding and every back end in agreement.
string(REGEX REPLACE "\ndeclare [^\n]*@llvm\\.fmuladd\\.[^\n]*" "" text "${text}")
string(REPLACE "@llvm.fmuladd." "@llvm.fma." text "${text}")
file(WRITE ${FILE} "${text}")
