# KVRET (Eric et al., 2017) as processed by Ji et al., Apache-2.0.
name: kvret
reader: ivcds.data.released.read_released
origin: public
empty_turn_credit: true
limit: null
files:
  train:
    name: ivcds/train_data_with_dp.json
    url: https://raw.githubusercontent.com/TianboJi/ivcds/522468165fa4f69d8dae8ce865c9b1d399c39f01/data/data_with_dp/train_data_with_dp.json
    sha256: cd382354b557226fb5c068843adb5854c14ee3988c78fba6c90ccf1614692f38
  validation:
    name: ivcds/dev_data_with_dp.json
    url: https://raw.githubusercontent.com/TianboJi/ivcds/522468165fa4f69d8dae8ce865c9b1d399c39f01/data/data_with_dp/dev_data_with_dp.json
    sha256: 96760c0b2206d41721d553b4ed707ef6c7e1095941fd83a1b876dfe19b7e3354
  test:
    name: ivcds/test_data_with_dp.json
    url: https://raw.githubusercontent.com/TianboJi/ivcds/522468165fa4f69d8dae8ce865c9b1d399c39f01/data/data_with_dp/test_data_with_dp.json
    sha256: 624c634828af995b94144ef6a444824d83066f77d6d106f9d7955dc45c1c092a
