def test_another_work_under_a_known_id_is_warned_of(load):
    load("papers", "id,title\n1,Laying a hedge\n2,Digging a ditch\n")
    (warning,) = load("papers", "id,title\n1,Laying a hedge well\n2,Keeping bees\n").warnings
    assert "different titles, and kept the last: 2." in warning
