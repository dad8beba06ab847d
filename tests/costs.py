"""What a request costs, in measures that do not depend on the machine."""

from dataclasses import dataclass

from django.db import connection


@dataclass
class Cost:
    statements: int = 0
    bytes_read: int = 0  # of the rows that Postgres sent


def cost_of(request):
    cost = Cost()

    def counting(execute, statement, params, many, context):
        answer = execute(statement, params, many, context)
        cost.statements += 1
        if result := context["cursor"].cursor.pgresult:
            cells = ((row, column) for row in range(result.ntuples) for column in range(result.nfields))
            cost.bytes_read += sum(len(result.get_value(*cell) or b"") for cell in cells)
        return answer

    with connection.execute_wrapper(counting):
        request()
    return cost


def assert_alike(small, large):
    assert 0 < large.statements <= small.statements
    assert 0 < large.bytes_read < 1.1 * small.bytes_read
