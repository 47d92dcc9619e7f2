"""What we need of the machine: files, processes, git and a port to listen on."""
