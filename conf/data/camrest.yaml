# CamRest676 (Wen et al., 2017) in ConvLab-3's unified format, CC BY 4.0.
name: camrest
reader: ivcds.data.convlab.read_convlab
origin: public
limit: null
files:
  path:
    name: convlab/camrest/data.zip
    url: https://raw.githubusercontent.com/ConvLab/ConvLab-3/2a168fc9843e54a468ddec71e001b7559c36aff4/data/unified_datasets/camrest/data.zip
    sha256: 0d565a75691510d2c853ac41e6c8e5fb7cae53757446c47fae313d13ca5a3c0c
