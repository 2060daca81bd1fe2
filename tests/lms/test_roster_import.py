"""What `mlcourse roster` does to the gradebook."""


def students(desk):
    return desk.query("SELECT id, first_name, last_name, email FROM student ORDER BY id")


def test_importing_again_updates_and_removes_nobody(desk):
    assert "4 added" in desk.roster("plain")
    assert "4 unchanged" in desk.roster("plain")
    output = desk.roster("id,last name,email\nANN,Park,\nnew,Ek,\n")
    assert "1 added, 1 updated" in output
    assert "kept with their grades: 00123, kim1, kim2" in output
    assert ("ann", "Ann", "Park", "ann@example.edu") in students(desk)
    assert len(students(desk)) == 5


def test_rosters_from_several_systems_describe_the_same_students(desk):
    desk.roster("plain")
    before = students(desk)
    assert "0 added, 4 updated" in desk.roster("canvas")
    assert "0 added" in desk.worksheet()
    assert "0 added" in desk.roster("Student,ID,SIS Login ID,Section\nAnn Lee,101,new-login,A\n")
    assert students(desk) == before


def test_an_lms_that_shares_no_id_with_the_roster_does_not_double_the_class(desk):
    desk.roster("id,name\na,Ann Lee\nk1,Sam Kim\nk2,Sam Kim\n")
    assert "row 4: it could be any of the students k1, k2" in desk.roster("worksheet", status=1)
    desk.roster("id,email\nk1,sam.kim@example.edu\n")
    assert "row 2 was matched to a by name alone" in desk.roster("worksheet")
    assert [row[0] for row in students(desk)] == ["a", "jose@example.edu", "k1", "k2"]


def test_a_fault_found_while_writing_imports_nothing(desk, rosters):
    damaged = rosters["worksheet"].replace("Sunday, January 11, 2026, 09:00", "01/11/2026 09:00")
    output = desk.roster(damaged, "--assignment", "01-tiny", "--timezone", "UTC", status=1)
    assert "row 4: '01/11/2026 09:00' could be two days" in output
    assert output.count("\n") == 1
    assert students(desk) == desk.query("SELECT * FROM mlcourse_participant") == []


def test_worksheet_times_need_an_assignment_and_a_zone(desk):
    assert "--timezone" in desk.roster("worksheet", "--assignment", "01-tiny", status=1)
    assert "times were not kept" in desk.roster("worksheet")


def test_dropped_zeros_do_not_make_a_second_student(desk):
    desk.roster("plain")
    assert "row 2: the id '123' is '00123' but for" in desk.roster("id\n123\n", status=1)
    assert "row 2 is 00123" in desk.roster("id,email\n123,jose@example.edu\n")


def test_a_row_that_fits_two_students_is_refused(desk):
    desk.roster("id,email\na,shared@example.edu\nb,shared@example.edu\n")
    output = desk.roster("email\nshared@example.edu\n", status=1)
    assert "row 2: it could be any of the students a, b" in output
