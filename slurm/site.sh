# shellcheck shell=bash disable=SC2034
# What is particular to your cluster. To keep your changes through upgrades, make them in a copy:
# ~/.config/sketchplan/site.sh for yourself, or /etc/sketchplan/site.sh for everyone.

# Empty for the cluster's default.
partition=
account=

# For every job, such as (--qos=low --mail-type=FAIL).
sbatch_options=()

# Those that the program was built with, such as (gcc/12 openmpi/4.1).
modules=()

# Starts {ranks} ranks of {threads} threads, and is split at spaces. Open MPI needs PMIx. Some
# versions of srun do not inherit --cpus-per-task from the job. --wait ends ranks that would
# otherwise wait for ever on one that died as it started.
launcher='srun --mpi=pmix --ntasks={ranks} --cpus-per-task={threads} --cpu-bind=cores --wait=60'
# Where `srun --mpi=list` shows no pmix:
# launcher='mpirun -n {ranks} --oversubscribe --bind-to none'

# A workload that takes longer than the time limit would otherwise keep its job alive for ever.
most_requeues=10
