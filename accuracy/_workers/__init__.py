"""Running a job in this process, in workers or on a cluster.

- A *job* is what is asked of a sweep. It is *open* in a process once its kernel is loaded there.
- A *worker* is a child process of ours, which holds one open job at a time.
- A *template* is a command's child that has done a worker's imports. Most workers are *forks*, or copies, of it.
- An *executor* makes calls on one open job, either in this process or in a worker that it replaces when that dies.
- A *dispatcher* shares the blocks of one sweep among executors, on this machine or on a Dask cluster.
"""
