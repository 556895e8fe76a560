/* The routines of <omp.h> that libnam-openmp defines on the host, ahead of libomp. OpenMP 5.2 describes them in
 * sections 18.7 and 18.8. */
#ifndef NAM_OPENMP_ROUTINES_H
#define NAM_OPENMP_ROUTINES_H

#include "clang.h"

NAM_API int omp_get_num_devices(void);
NAM_API int omp_get_initial_device(void);
NAM_API int omp_get_device_num(void);
NAM_API double omp_get_wtime(void);

NAM_API void *omp_target_alloc(size_t bytes, int number);
NAM_API void omp_target_free(void *pointer, int number);
NAM_API int omp_target_is_present(const void *pointer, int number);
NAM_API int omp_target_is_accessible(const void *pointer, size_t bytes, int number);
NAM_API void *omp_get_mapped_ptr(const void *pointer, int number);
NAM_API int omp_target_associate_ptr(const void *host, const void *pointer, size_t bytes, size_t offset, int number);
NAM_API int omp_target_disassociate_ptr(const void *host, int number);

#define COPY_PARAMETERS \
    void *to, const void *from, size_t bytes, size_t to_offset, size_t from_offset, int to_number, int from_number
#define BOX_PARAMETERS                                                                                         \
    void *to, const void *from, size_t element_size, int rank, const size_t *volume, const size_t *to_offsets, \
        const size_t *from_offsets, const size_t *to_lengths, const size_t *from_lengths, int to_number,       \
        int from_number

/* An omp_depend_t points at its dependences. */
NAM_API int omp_target_memcpy(COPY_PARAMETERS);
NAM_API int omp_target_memcpy_async(COPY_PARAMETERS, int object_count, Dependence *const *objects);
NAM_API int omp_target_memcpy_rect(BOX_PARAMETERS);
NAM_API int omp_target_memcpy_rect_async(BOX_PARAMETERS, int object_count, Dependence *const *objects);
NAM_API void *omp_target_memset(void *to, int value, size_t bytes, int number);
NAM_API void *omp_target_memset_async(void *to, int value, size_t bytes, int number, int object_count,
                                      Dependence *const *objects);

enum { ROUTINE_FAILED = -1 };

/* Whether the number is a device's or the host's. If not, it says so on stderr. */
bool check_device_number(int number, const char *routine);

#endif
