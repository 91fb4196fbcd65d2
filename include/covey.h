/* libcovey: compile a program, submit it with its inputs to a cluster, and get the results.
 *
 * A function that can fail returns a covey_status, and covey_message() then says why. It sets `out`
 * only on success. The caller frees what it gets through `out`; the functions that free accept
 * NULL. What a function returns directly belongs to the handle that was asked. No other pointer may
 * be NULL unless its function says so. Programs and tensors never change, so threads may share
 * them; a cluster or a job is used by one thread at a time. */
#ifndef COVEY_H
#define COVEY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later releases may add values. */
typedef enum covey_status {
    COVEY_OK = 0,
    COVEY_ERR_INPUT = 1,       /* a malformed or mismatched program, tensor, option or file */
    COVEY_ERR_UNSUPPORTED = 2, /* well formed, but covey cannot run it */
    COVEY_ERR_SYSTEM = 3,      /* this machine could not give memory, a file or a process */
    COVEY_ERR_DENIED = 4,      /* a party and this client do not accept each other's certificates */
    COVEY_ERR_JOB = 5,         /* a party failed or refused the job, or was lost */
} covey_status;

/* The cause of this thread's latest failure. It lasts until the thread next calls the library. */
const char *covey_message(void);

/* Such as "0.1.0". */
const char *covey_version(void);

/* ---- Types ---- */

typedef enum covey_dtype {
    COVEY_BOOL = 0, /* one byte, 0 or 1 */
    COVEY_INT8 = 1,
    COVEY_INT16 = 2,
    COVEY_INT32 = 3,
    COVEY_INT64 = 4,
    COVEY_UINT8 = 5,
    COVEY_UINT16 = 6,
    COVEY_UINT32 = 7,
    COVEY_UINT64 = 8,
    COVEY_FLOAT16 = 9,
    COVEY_BFLOAT16 = 10,
    COVEY_FLOAT32 = 11,
    COVEY_FLOAT64 = 12,
} covey_dtype;

/* An element type and a shape. */
typedef struct covey_type covey_type;

covey_dtype covey_type_dtype(const covey_type *type);
size_t covey_type_rank(const covey_type *type);
const int64_t *covey_type_dims(const covey_type *type);

/* How many elements, and how many bytes they take together. */
size_t covey_type_count(const covey_type *type);
size_t covey_type_size(const covey_type *type);

/* ---- Tensors ---- */

/* Elements in the clear, in row-major order. */
typedef struct covey_tensor covey_tensor;

/* Copies `elements`. `dims` may be NULL at rank 0, and `elements` if there are none. */
covey_status covey_tensor_new(covey_dtype dtype, size_t rank, const int64_t *dims,
                              const void *elements, covey_tensor **out);

/* NumPy's .npy files. They have no bfloat16, which is saved as float32. */
covey_status covey_tensor_load(const char *path, covey_tensor **out);
covey_status covey_tensor_save(const covey_tensor *tensor, const char *path);

const covey_type *covey_tensor_type(const covey_tensor *tensor);
const void *covey_tensor_elements(const covey_tensor *tensor);

/* Wipes the elements. */
void covey_tensor_free(covey_tensor *tensor);

/* ---- Programs ---- */

typedef struct covey_program covey_program;

/* `data` is StableHLO text or a saved program. `name` stands for it in messages. */
covey_status covey_program_compile(const char *name, const void *data, size_t size,
                                   covey_program **out);

/* The same for a file. */
covey_status covey_program_load(const char *path, covey_program **out);
covey_status covey_program_save(const covey_program *program, const char *path);

/* The types of the main function. An index past the count gives NULL. */
size_t covey_program_argument_count(const covey_program *program);
const covey_type *covey_program_argument(const covey_program *program, size_t index);
size_t covey_program_result_count(const covey_program *program);
const covey_type *covey_program_result(const covey_program *program, size_t index);

/* In hexadecimal. It depends on what the program computes, not on its spelling or locations. */
const char *covey_program_digest(const covey_program *program);

void covey_program_free(covey_program *program);

/* ---- Clusters ---- */

/* No daemon is started or contacted until a job has passed every check that needs none. */
typedef struct covey_cluster covey_cluster;

/* Running daemons, as their cluster file lists them. `identity_path` names this client's key and
 * certificate; NULL stands for analyst.pem beside the cluster file. */
covey_status covey_cluster_connect(const char *cluster_path, const char *identity_path,
                                   covey_cluster **out);

/* Three coveyd processes p0, p1 and p2 on loopback, with fresh keys and no files. They stop when
 * the cluster is closed or this process ends. With a NULL `coveyd_path`, coveyd is looked for
 * beside the running program and then on PATH. */
covey_status covey_cluster_throwaway(const char *coveyd_path, covey_cluster **out);

/* An index past the count gives NULL. */
size_t covey_cluster_party_count(const covey_cluster *cluster);
const char *covey_cluster_party_name(const covey_cluster *cluster, size_t index);

/* Always frees the cluster. Fails if a throwaway daemon did not end cleanly. */
covey_status covey_cluster_close(covey_cluster *cluster);

/* ---- Jobs ---- */

/* A program with its inputs and options, and once it has run, its results. */
typedef struct covey_job covey_job;

/* `program` must outlive the job. */
covey_status covey_job_new(const covey_program *program, covey_job **out);

/* `visibility` is "secret" (each party gets a share), "public" (all see it) or the name of the one
 * party that sees it. The tensor must have the argument's type, though float32 may stand for
 * bfloat16 and is then rounded. It must outlive the job, or be replaced by another call. */
covey_status covey_job_set_input(covey_job *job, size_t index, const char *visibility,
                                 const covey_tensor *tensor);

/* Options, checked when the job is run. NULL, 0 and false ask for the defaults. */
covey_status covey_job_set_protocol(covey_job *job, const char *name);
void covey_job_set_ring_bits(covey_job *job, unsigned bits);
void covey_job_set_fraction_bits(covey_job *job, unsigned bits);
void covey_job_set_concurrency(covey_job *job, unsigned ops_in_flight);
void covey_job_set_sequential(covey_job *job, bool in_order);
void covey_job_set_type_check(covey_job *job, bool check_every_result);

/* Has each party report every op as it ends. `log` is called inside covey_job_run, on its thread,
 * and must not use the job or the cluster. */
typedef void covey_log(void *context, const char *party, const char *line);
void covey_job_set_op_log(covey_job *job, covey_log *log, void *context);

/* Checks the job, runs it at every party and waits for the results. A job may be run again. */
covey_status covey_job_run(covey_job *job, covey_cluster *cluster);

/* Until the job is next run or freed. NULL past the count, or unless the latest run succeeded. */
const covey_tensor *covey_job_result(const covey_job *job, size_t index);

/* The cost of execution alone: seconds at the slowest party, the longest chain of dependent
 * messages, and all bytes between the parties. 0 unless the latest run succeeded. */
double covey_job_seconds(const covey_job *job);
uint64_t covey_job_rounds(const covey_job *job);
uint64_t covey_job_bytes(const covey_job *job);

void covey_job_free(covey_job *job);

#ifdef __cplusplus
}
#endif

#endif
