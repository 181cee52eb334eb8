"""A list's shards as a Slurm array. Jobs talk only through files in a shared folder. docs/cluster.md describes it."""
