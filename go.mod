module github.com/freshet-sql/freshet

go 1.26.0
