# Stanford's original KVRET files (Eric et al., 2017), labelled as Ji et al. describe, with knowledge bases.
name: kvret_raw
reader: ivcds.data.kvret_raw.read_kvret_raw
origin: public
limit: null
files:
  archive:
    name: kvret/kvret_dataset_public.zip
    url: https://raw.githubusercontent.com/zqwerty/ToDDAPT/ae9c63856c3b1c422a12896c076d2050b86838fd/data_ptm/smd/original_data.zip
    sha256: cdf93273731076fae5daea3adc2a08e59eb96953ff214bdbc84bbf2c83880ed3
