include(Pytest.cmake)
vlasotile_pytest(cli IMPORTS h5py matplotlib pytest)
