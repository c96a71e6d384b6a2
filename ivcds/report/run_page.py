def write_run_page(*a):
    pass
