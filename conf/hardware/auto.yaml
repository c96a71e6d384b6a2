accelerator: auto  # a CUDA GPU if there is one
precision: auto  # int8 and bf16 where the hardware does them fast; or fp32, bf16, int8
devices: 1
threads: null  # of each process; by default, its share of the cores
backend: auto  # the tuned one for GPT-2 on a processor; or transformers
batch_size: 512  # the most prompts that are decoded together
