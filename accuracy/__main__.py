from accuracy._cli.main import main

main()
