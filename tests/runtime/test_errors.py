from ivcds.runtime.errors import UserError


def test_a_long_message_keeps_its_place_and_cause_and_no_part_of_a_secret():
    message = str(UserError(f"rows.csv, row 2: {'long ' * 400}http://me:{'hidden' * 99}@host is unreachable"))
    assert message.startswith("rows.csv, row 2") and message.endswith("is unreachable")
    assert len(message) < 1000 and "hidden" not in message
