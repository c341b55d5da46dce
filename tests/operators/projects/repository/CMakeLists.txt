project(operators)
